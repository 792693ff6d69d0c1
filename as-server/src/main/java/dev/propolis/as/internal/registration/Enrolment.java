package dev.propolis.as.internal.registration;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What an enrolment code gives its one user.
 *
 * @param name empty if the server is to make one up
 */
public record Enrolment(long id, Optional<String> name, List<String> roles, Instant expiresAt) {}
