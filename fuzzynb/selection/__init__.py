"""Model selection, behind `AutoCluster`. `search.select_candidates` is the whole procedure.

- `sample`: the rows on which the candidates are compared.
- `candidates`: step 1, the clusterings that compete.
- `scoring`: step 2, the score of each.
- `ranking`: step 3, the candidates in order, as a table and in words.
- `unimodality`: the test that keeps a unimodal distribution from being divided.
- `constants`: the numbers that affect the choice.
- `auto`: the estimator, which prepares the table and fits the best candidate to all rows.
"""
