package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Optional;

/** One thing that a policy says. Two policies differ by the facts that only one of them has. */
sealed interface Fact {
  /**
   * Returns words that are safe on a terminal. They can hold an attribute's value, so no log may
   * have them.
   */
  String inWords();

  /** Returns the client, role or group whose clients' rights rest on this, if there is one. */
  default Optional<Subject> concerns() {
    return Optional.empty();
  }

  private static String nameOf(Subject subject) {
    return subject.kind().label() + " " + subject.name();
  }

  /** There is such a role or group. */
  record Holder(Subject subject) implements Fact {
    @Override
    public String inWords() {
      return nameOf(subject);
    }
  }

  record Member(Subject holder, Subject member) implements Fact {
    @Override
    public String inWords() {
      return member.kind() == Subject.Kind.CLIENT
          ? nameOf(member) + ": in " + nameOf(holder)
          : nameOf(holder) + ": gives " + nameOf(member);
    }

    @Override
    public Optional<Subject> concerns() {
      return Optional.of(Directory.concernedBy(holder, member));
    }
  }

  record Value(Subject client, String name, String value) implements Fact {
    @Override
    public String inWords() {
      return nameOf(client) + ": attribute " + name + "=" + value;
    }

    @Override
    public Optional<Subject> concerns() {
      return Optional.of(client);
    }

    @Override
    public String toString() {
      return "attribute " + name + " of the " + client;
    }
  }

  record OwnRule(Subject owner, RuleTerms terms, Optional<String> addedBy) implements Fact {
    static OwnRule of(StoredRule rule) {
      return new OwnRule(rule.owner(), rule.terms(), rule.addedBy());
    }

    @Override
    public String inWords() {
      return nameOf(owner) + ": " + terms.inFull() + addedBy.map(", added by "::concat).orElse("");
    }

    @Override
    public Optional<Subject> concerns() {
      return Optional.of(owner);
    }
  }

  record Level(Protection protection) implements Fact {
    @Override
    public String inWords() {
      return "protection "
          + Printable.whole(protection.filter().toString())
          + ": "
          + protection.label();
    }
  }

  record Retained(TopicFilter filter, boolean kept) implements Fact {
    @Override
    public String inWords() {
      return "retention " + Printable.whole(filter.toString()) + (kept ? ": keep" : ": token");
    }
  }
}
