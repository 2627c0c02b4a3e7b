"""Several workers on one crawl. They share its requests through Redis, and all else through the store."""
