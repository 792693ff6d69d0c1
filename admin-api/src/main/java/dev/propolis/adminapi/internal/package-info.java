/**
 * The admin API's requests and answers, for the server and the command line. Their Javadoc becomes
 * the descriptions in the OpenAPI file.
 */
@NullMarked
package dev.propolis.adminapi.internal;

import org.jspecify.annotations.NullMarked;
