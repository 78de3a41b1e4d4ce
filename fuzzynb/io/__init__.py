"""Tables and images, in and out.

A file is a source (`text` or `workbook`). `reading` finds the table in it, through `layout` and
`parsing`. `download` returns the source with new columns, and `writing` writes any DataFrame.
"""
