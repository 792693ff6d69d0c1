/** The client of the authorization server's admin API, and the folders that say where it is. */
@NullMarked
package dev.propolis.tools.internal.admin;

import org.jspecify.annotations.NullMarked;
