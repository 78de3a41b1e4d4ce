"""The one policy for column roles, missing values and scale. A value is what the user wrote.

`roles` selects columns, `schema` parses them, `scaling` and `imputation` transform the numbers,
and `preparation` runs these steps in that order.
"""
