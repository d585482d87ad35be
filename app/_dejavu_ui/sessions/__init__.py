"""The Sessions tab: the search box, the facets and the results, beside the reader."""
