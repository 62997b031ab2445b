"""A study's talk as a web page, slides and a workbook, with receipts that prove its numbers later."""
