/** Clients, roles, groups, their rules, and the protection levels of topics. */
@NullMarked
package dev.propolis.as.internal.policy;

import org.jspecify.annotations.NullMarked;
