/** From a properties file to a first token: trust, discovery, registration and saved secrets. */
@NullMarked
package dev.propolis.client.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
