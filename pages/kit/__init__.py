"""What every page shares: the session, filters, display and progress."""
