"""A small blocking client for the MQTT-TLS profile of ACE (RFC 9431)."""
