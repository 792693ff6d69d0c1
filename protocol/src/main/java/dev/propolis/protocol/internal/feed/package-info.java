/**
 * What the authorization server tells brokers about changes, so that they reach tokens already
 * issued.
 */
@NullMarked
package dev.propolis.protocol.internal.feed;

import org.jspecify.annotations.NullMarked;
