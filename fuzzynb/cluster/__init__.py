"""The algorithms. Each is written as equations, then steps, then a thin estimator."""
