"""Find named fields on a site that has no labels: by their names, and by what other sites showed of them."""
