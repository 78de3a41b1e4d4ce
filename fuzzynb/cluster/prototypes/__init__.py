"""The c-means family: one alternating loop, which takes a geometry and a membership rule.

| Estimator           | Geometry              | Rule              |
|---------------------|-----------------------|-------------------|
| FuzzyCMeans         | Spheres               | FuzzyRule         |
| RoughKMeans         | RoughSpheres          | RoughRule         |
| GustafsonKessel     | EqualVolumeEllipsoids | FuzzyRule         |
| GathGeva            | Mixture               | PosteriorRule     |
| PossibilisticCMeans | Spheres               | PossibilisticRule |
| FuzzyCMedoids       | Medoids               | FuzzyRule         |
| PrototypeClustering | CustomGeometry        | CustomRule        |

Read `fuzzy_cmeans.py` first. Each `fit` builds initial geometries and a rule, and passes them to
`fitting.fit_prototypes`, which runs `loop.alternate`. `base.py` turns the result into attributes.
The equations of the first two rows are in `cluster.cmeans` and `cluster.rough`.
"""
