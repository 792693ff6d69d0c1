/**
 * The only package that touches HiveMQ's internals. It gives the rest the types of {@code broker}.
 */
@NullMarked
package dev.propolis.extension.internal.hivemq;

import org.jspecify.annotations.NullMarked;
