package dev.propolis.as.internal.console;

import java.util.List;

/** What the members of an OIDC provider's groups may act as. */
record GroupMapping(List<String> administratorGroups, List<OwnerGroup> ownerGroups) {
  static final GroupMapping NONE = new GroupMapping(List.of(), List.of());

  record OwnerGroup(String owner, String group) {}

  boolean isAdministrator(List<String> groups) {
    return groups.stream().anyMatch(administratorGroups::contains);
  }

  List<String> owners(List<String> groups) {
    return ownerGroups.stream()
        .filter(each -> groups.contains(each.group()))
        .map(OwnerGroup::owner)
        .distinct()
        .toList();
  }

  /** Returns those of the groups that give a role. */
  List<String> mapped(List<String> groups) {
    return groups.stream()
        .distinct()
        .filter(group -> isAdministrator(List.of(group)) || !owners(List.of(group)).isEmpty())
        .toList();
  }
}
