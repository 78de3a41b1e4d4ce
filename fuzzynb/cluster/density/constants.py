"""The constants of the default density methods. `benchmarks/ablation.py` measures their effect."""

# The density estimate and its graph
MAX_SAMPLE_SIZE = 10_000  # graph nodes; any other row takes the label of its nearest node
MIN_N_NEIGHBORS = 8  # at the smallest scale; with fewer, the estimate is mostly sampling noise
MAX_N_NEIGHBORS = 128  # at the largest scale, where the relative error is 9%
GRAPH_N_NEIGHBORS = 10  # edges per node: enough to keep a unimodal sample connected
TIE_TOLERANCE = 1e-5  # relative difference up to which two distances are equal
NEAR_TIE_RATIO = 5  # c rows are copies if the next row is c times this ratio farther away
MIN_LATTICE_SIZE = 5  # evenly spaced nodes that count as rounded values, such as ratings
MAX_CELL_ASPECT_RATIO = 4.5  # between the rounding steps of two columns; a longer step is empty

# Persistence is a multiple of the drop in log density that is expected from sampling noise.
LOW_DIMENSION_NOISE_FACTOR = 0.65  # raises the noise level on a curve, where no path avoids a dip
HIGH_DIMENSION_THRESHOLD = 12  # dimension above which even adjacent nodes differ in density
MIN_PERSISTENCE = 0.9  # up to this, a boundary has no valley
MULTIMODALITY_THRESHOLD = 1.2  # one boundary must exceed this for there to be several clusters

# The automatic threshold lies in the widest empty interval of persistence^(−exponent). A larger
# exponent prefers a lower threshold. Fusion's is smaller, to bridge dips in a long cluster.
PEAKS_THRESHOLD_EXPONENT = 2
FUSION_THRESHOLD_EXPONENT = 0.5

# Fusion's direction rule
MIN_ASPECT_RATIO = 1.8  # length over width, above which a group has a main direction
MAX_CONTINUATION_ANGLE = 45  # degrees: the link runs more along the main direction than across
CONTINUATION_EXPONENT = 0.5  # the gap of such a link is this power of its persistence

OUTLIER_RADIUS_FACTOR = 2  # an outlier's k-NN radius exceeds its cluster's upper quartile by this
