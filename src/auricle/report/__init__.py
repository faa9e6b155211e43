"""Tables, figures and the page: views of the store."""
