"""From CSV files and workbooks to records."""
