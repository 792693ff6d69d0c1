/** The MQTT-TLS profile of ACE (RFC 9431): scopes, tokens and proofs of possession. */
@NullMarked
package dev.propolis.protocol.internal.ace;

import org.jspecify.annotations.NullMarked;
