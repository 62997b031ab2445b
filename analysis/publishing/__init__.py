"""Making a published study from a restricted one: its tables, their audit, and the clearance log."""
