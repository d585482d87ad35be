"""What the browser shows, without the screen: the query language, ranking, facets and the reader's passages."""
