"""The density engine behind the default methods of `DensityPeaks` and `FuzzyFusion`.

Read the modules in this order:

1. `space`: samples with a distance, computed in batches.
2. `ties`: which rows are one node, and how many samples a node counts as.
3. `graph`: the k-nearest-neighbour graph of the nodes.
4. `estimate`: the k-NN density estimate at several scales, and its basins of attraction.
5. `basins`: the statistics of each basin and of each boundary between two basins.
6. `merge_tree`: the persistence of a boundary, the order of merging, and the threshold.

Density peaks merges basins of attraction, and fusion merges its c-means pieces. The merge tree and
its threshold follow ToMATo (Chazal, Guibas, Oudot and Skraba, Journal of the ACM 60, 2013).
Comparing a drop in log density with its standard error follows d'Errico, Facco, Laio and Rodriguez
(Information Sciences 560, 2021). Both use one density estimate; here every scale is tested.
"""
