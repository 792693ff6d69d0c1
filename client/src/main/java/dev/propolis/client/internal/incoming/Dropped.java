package dev.propolis.client.internal.incoming;

import dev.propolis.client.ClientEvent;

/** Why a message does not reach the application. */
final class Dropped extends Exception {
  private static final long serialVersionUID = 1;

  final ClientEvent.Kind kind;

  Dropped(ClientEvent.Kind kind, String detail) {
    super(detail, null, false, false);
    this.kind = kind;
  }
}
