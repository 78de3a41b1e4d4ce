"""The numbers that affect the choice of `AutoCluster`, apart from those of its estimators."""

# The candidates
MAX_FIT_SIZE = 1_500  # rows for Ward's tree, the mixtures, the silhouettes and the test
MAX_N_COMPONENTS = 15  # principal components that stand for a table with more columns
SHRINKAGE = 4.0  # of each mixture's covariances, as in `GathGeva`
MAX_ITER = 20  # of each mixture in the comparison; the best one is then run to convergence
SEARCH_RADIUS = 3  # every k within this distance of the best k is tried
MAX_LOW_DIMENSION = 3  # columns, up to which the density methods compete

# The score. `benchmarks/selection.py` chooses the first three by cross-validation over data sets.
COMPACTNESS_WEIGHT = 0.5
CUT_WEIGHT = 1.3
LOW_DIMENSION_CUT_EXPONENT = 0.2
INFLUENCE_N_NEIGHBORS = 3  # a node's sphere of influence reaches this many other nodes

# The test for one cluster. `benchmarks/selection.py` measures its level on unimodal samples.
CLEAR_PERSISTENCE = 1.5  # of a mode; a ring has spurious ones that `DensityPeaks` accepts
CURVE_NEIGHBOR_FRACTION = 0.1  # of the rows: the scale at which a curve is recognized
