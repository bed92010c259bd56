"""What marks turn into: feedback pages, the class report, spreadsheets and gradebooks."""
