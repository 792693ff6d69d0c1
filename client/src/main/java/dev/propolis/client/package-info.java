/** The Propolis client: start at {@link dev.propolis.client.PropolisClient}. */
@NullMarked
package dev.propolis.client;

import org.jspecify.annotations.NullMarked;
