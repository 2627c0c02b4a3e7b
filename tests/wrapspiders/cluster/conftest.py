import pytest

from tests.support.workers import Workers


@pytest.fixture
def store_url(postgresql):
    return postgresql.new_database()


@pytest.fixture
def workers(scrapy, redis, store_url):
    with Workers(scrapy, redis, store_url) as started:
        yield started
