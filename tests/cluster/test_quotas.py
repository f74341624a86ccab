from contextlib import closing

from stratamem._cluster.redis import RedisCounts, RedisLink, connect
from stratamem._schemas.settings import ClusterSettings


def test_processes_share_a_request_count_and_keep_their_own_without_redis(cluster):
    settings = ClusterSettings(redis_url=cluster.redis.url)
    with closing(RedisLink(connect(settings))) as link, closing(RedisLink(connect(settings))) as other_link:
        one, other = RedisCounts(link), RedisCounts(other_link)
        assert [one("shared", 1), other("shared", 1), one("shared", 1), one("apart", 1)] == [1, 2, 3, 1]
        link.outage.begin("staged")
        assert one("shared", 1) == 3
        assert other("shared", 2) == 1
