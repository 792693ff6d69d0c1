package dev.propolis.as.internal.policy;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.WholePolicyApi.Difference;
import dev.propolis.adminapi.internal.WholePolicyApi.PolicyOutcome;
import dev.propolis.adminapi.internal.WholePolicyApi.RightChange;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Puts a whole policy in the place of the stored one. What each client holds is recorded only once,
 * at the end, so a right that it has both before and after keeps its start.
 */
@Service
record PolicyReplacement(
    StoredPolicy storedPolicy,
    ResourceOwnerStore owners,
    FactWriter writer,
    NewClients newClients,
    Clients clients,
    Devices devices,
    ClientStore clientStore,
    DirectoryStore directory,
    Protections protections,
    PolicyChanges changes,
    PolicyWarnings warnings) {
  private static final int FINGERPRINT_BYTES = 16;

  /** Belongs inside {@link Ledger#commit}. */
  PolicyOutcome apply(WholePolicy request, Instant now) {
    PolicyFacts stored = storedPolicy.read();
    WantedPolicy wanted =
        WantedPolicy.of(
            request,
            owners.all().stream().map(Authority.ResourceOwner::name).collect(Collectors.toSet()));
    wanted.policy.facts().removeIf(stored::isMoot);
    List<String> said = leaveOutExpired(wanted.policy, stored, now);
    List<Fact> removed = stored.beyond(wanted.policy);
    List<Fact> added = wanted.policy.beyond(stored);
    List<NewClients.Terms> arrivals = wanted.clients(name -> !stored.clients().containsKey(name));
    said.addAll(PolicyWarnings.ofClients(stored, wanted.policy, removed));

    List<Fact> addedToExisting =
        added.stream().filter(fact -> !isOfNewClient(fact, stored)).toList();
    List<String> concerned = concernedBy(removed, addedToExisting);
    writer.write(removed, addedToExisting, now);
    List<Protection> levels = levelsIn(wanted.policy.facts());
    List<PolicyChanges.Recorded> recorded = new ArrayList<>(changes.record(concerned, now));
    if (!levelsIn(added).isEmpty()) {
      protections.refuseOversizedPolicies(levelsIn(added), now);
    }
    said.addAll(warnings.ofLevels(levelsIn(stored.facts()), levels));

    newClients.add(arrivals, Map.of(), Optional.empty(), now).stream()
        .filter(each -> !wanted.policy.hasEnded(each.client()))
        .forEach(recorded::add);
    for (NewClients.Terms arrival : arrivals) {
      switch (requireNonNull(wanted.policy.clients().get(arrival.name()))) {
        case ACTIVE -> {}
        case SUSPENDED -> devices.suspend(arrival.name());
        case RETIRED -> clients.retire(arrival.name());
        case REVOKED -> clients.revoke(arrival.name());
      }
    }
    List<Difference> differences = differences(removed, added, arrivals, wanted.policy);
    List<RightChange> rights =
        recorded.stream()
            .sorted(Comparator.comparing(PolicyChanges.Recorded::client))
            .flatMap(
                each ->
                    RightChanges.between(
                        each.client(), HeldRule.liveAt(now, each.before()), each.after())
                        .stream())
            .toList();
    return new PolicyOutcome(
        differences,
        rights,
        fingerprint(differences, rights),
        said,
        new Changed(differences.isEmpty() ? Optional.empty() : clientStore.lastExpiry(now)));
  }

  /** A file outlasts its temporary rules, and must stay usable. Returns a warning for each. */
  private static List<String> leaveOutExpired(PolicyFacts wanted, PolicyFacts stored, Instant now) {
    List<String> said = new ArrayList<>();
    for (Fact.OwnRule rule : PolicyFacts.only(Fact.OwnRule.class, wanted.beyond(stored)).toList()) {
      if (!rule.terms().isLiveAt(now)) {
        wanted.facts().remove(rule);
        said.add("This rule has expired, and is left out: " + rule.inWords() + ".");
      }
    }
    return said;
  }

  /** Whoever joins or leaves a role has a fact of its own, so the present members are enough. */
  private List<String> concernedBy(List<Fact> removed, List<Fact> added) {
    return Stream.concat(removed.stream(), added.stream())
        .flatMap(fact -> fact.concerns().stream())
        .distinct()
        .flatMap(subject -> directory.clientsOf(subject).stream())
        .distinct()
        .sorted()
        .toList();
  }

  private static String fingerprint(List<Difference> differences, List<RightChange> rights) {
    return HexFormat.of()
        .formatHex(
            Sha256.of(AdminJson.MAPPER.writeValueAsBytes(List.of(differences, rights))),
            0,
            FINGERPRINT_BYTES);
  }

  private static boolean isOfNewClient(Fact fact, PolicyFacts stored) {
    return fact.concerns()
        .filter(
            subject ->
                subject.kind() == Subject.Kind.CLIENT
                    && !stored.clients().containsKey(subject.name()))
        .isPresent();
  }

  private static List<Protection> levelsIn(Collection<Fact> facts) {
    return PolicyFacts.only(Fact.Level.class, facts).map(Fact.Level::protection).toList();
  }

  private static List<Difference> differences(
      List<Fact> removed, List<Fact> added, List<NewClients.Terms> arrivals, PolicyFacts wanted) {
    return Stream.of(
            removed.stream().map(fact -> new Difference(false, fact.inWords())),
            added.stream().map(fact -> new Difference(true, fact.inWords())),
            arrivals.stream().map(client -> new Difference(true, arrival(client.name(), wanted))))
        .flatMap(Function.identity())
        // By subject, and within one what goes before what comes.
        .sorted(
            Comparator.comparing((Difference each) -> each.what().split(": ", 2)[0])
                .thenComparing(Difference::added)
                .thenComparing(Difference::what))
        .toList();
  }

  private static String arrival(String client, PolicyFacts wanted) {
    ClientState state = requireNonNull(wanted.clients().get(client));
    return "client " + client + (state == ClientState.ACTIVE ? "" : ": " + AdminJson.label(state));
  }
}
