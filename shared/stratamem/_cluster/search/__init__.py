"""The search server, Elasticsearch or OpenSearch, and how it is kept in step with SQL."""
