/** The whole policy as a YAML file. */
@NullMarked
package dev.propolis.tools.internal.admin.policy;

import org.jspecify.annotations.NullMarked;
