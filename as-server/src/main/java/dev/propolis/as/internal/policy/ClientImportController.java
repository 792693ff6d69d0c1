package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.AddedClient;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.WholePolicyApi;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientImport;
import dev.propolis.adminapi.internal.WholePolicyApi.ImportedClients;
import dev.propolis.as.internal.credentials.ClientSecret;
import dev.propolis.as.internal.credentials.CredentialStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin route that adds a fleet. */
@RestController
record ClientImportController(
    NewClients newClients,
    DirectoryStore directory,
    CredentialStore credentials,
    Rules rules,
    Ledger ledger) {
  /** Register many clients in one transaction, with their roles, groups, attributes and rules. */
  @PostMapping("/admin/v1/clients/import")
  @ResponseStatus(HttpStatus.CREATED)
  ImportedClients importClients(@RequestBody ClientImport request) {
    if (request.clients().size() > WholePolicyApi.MAX_CLIENTS_PER_IMPORT) {
      throw Refusal.invalidRequest(
          "A request takes up to " + WholePolicyApi.MAX_CLIENTS_PER_IMPORT + " clients.");
    }
    if (request.clients().stream()
        .anyMatch(
            client ->
                client.state().isPresent()
                    || client.rules().stream().anyMatch(rule -> rule.addedBy().isPresent()))) {
      throw Refusal.invalidRequest("An import takes neither state nor added_by.");
    }
    return ledger.commit(now -> add(request.clients(), request.importId(), now));
  }

  private ImportedClients add(List<ClientEntry> entries, Optional<String> importId, Instant now) {
    List<Subject> holders =
        Stream.of(Subject.Kind.ROLE, Subject.Kind.GROUP)
            .flatMap(kind -> directory.all(kind).stream())
            .toList();
    List<NewClients.Terms> clients = WantedPolicy.ofClients(entries, holders).clients(name -> true);
    Map<String, ClientSecret> secrets = new LinkedHashMap<>();
    for (NewClients.Terms client : clients) {
      Refusal.onLine(
          client.line(),
          () ->
              PolicyFacts.only(Fact.OwnRule.class, client.facts())
                  .forEach(rule -> rules.refuseFutile(rule.terms(), now)));
      secrets.put(client.name(), credentials.generateSecret(now));
    }
    newClients.add(clients, secrets, importId, now);
    return new ImportedClients(
        secrets.entrySet().stream()
            .map(each -> new AddedClient(each.getKey(), each.getValue().secret().forAnswer()))
            .toList());
  }
}
