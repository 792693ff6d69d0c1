package dev.propolis.tools.internal.admin;


import dev.propolis.tools.internal.common.CommandException;

/** A client, a role or a group, as the operator names it. */
public record Subject(String kind, String name) {

  public static Subject client(String name) {
    return new Subject("client", name);
  }

  /** Returns the subject's part of a route. A valid name needs no escaping there. */
  public String path() throws CommandException {
    return "/" + kind + "s/" + Administrator.checkName(name);
  }

  @Override
  public String toString() {
    return kind + " " + name;
  }
}
