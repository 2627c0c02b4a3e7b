"""The one place where state outlives a crawl: SQLite by default, PostgreSQL for several machines."""
