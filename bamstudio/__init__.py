"""BAM Studio: a desktop lab for associative memories."""
