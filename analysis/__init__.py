"""Undertold's library: everything that computes, and nothing that needs Streamlit."""
