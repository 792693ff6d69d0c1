/**
 * What brokers and clients tell the authorization server for its operator to see. No decision rests
 * on it.
 */
@NullMarked
package dev.propolis.protocol.internal.activity;

import org.jspecify.annotations.NullMarked;
