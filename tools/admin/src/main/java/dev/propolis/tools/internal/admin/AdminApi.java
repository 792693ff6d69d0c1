package dev.propolis.tools.internal.admin;

import static dev.propolis.tools.internal.admin.Administrator.checkName;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.BrokerList;
import dev.propolis.adminapi.internal.BrokerApi.NewBroker;
import dev.propolis.adminapi.internal.BrokerApi.NewTlsKey;
import dev.propolis.adminapi.internal.BrokerApi.TrustedCas;
import dev.propolis.adminapi.internal.ClientApi.AddedClient;
import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.AttributeList;
import dev.propolis.adminapi.internal.ClientApi.AttributeValue;
import dev.propolis.adminapi.internal.ClientApi.ClientDetails;
import dev.propolis.adminapi.internal.ClientApi.ClientPage;
import dev.propolis.adminapi.internal.ClientApi.EndedClient;
import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.adminapi.internal.ClientApi.EnrolmentList;
import dev.propolis.adminapi.internal.ClientApi.IssuedEnrolment;
import dev.propolis.adminapi.internal.ClientApi.ListedClient;
import dev.propolis.adminapi.internal.ClientApi.NewClient;
import dev.propolis.adminapi.internal.ClientApi.NewEnrolment;
import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.KeyApi.NewRoot;
import dev.propolis.adminapi.internal.KeyApi.OldRoot;
import dev.propolis.adminapi.internal.KeyApi.Root;
import dev.propolis.adminapi.internal.KeyApi.Rotation;
import dev.propolis.adminapi.internal.PeopleApi.AddedOwner;
import dev.propolis.adminapi.internal.PeopleApi.AddedUser;
import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.adminapi.internal.PeopleApi.AuditEventPage;
import dev.propolis.adminapi.internal.PeopleApi.NewUser;
import dev.propolis.adminapi.internal.PeopleApi.Owner;
import dev.propolis.adminapi.internal.PeopleApi.OwnerList;
import dev.propolis.adminapi.internal.PeopleApi.User;
import dev.propolis.adminapi.internal.PeopleApi.UserList;
import dev.propolis.adminapi.internal.PolicyApi.ChangedRule;
import dev.propolis.adminapi.internal.PolicyApi.Decision;
import dev.propolis.adminapi.internal.PolicyApi.GroupList;
import dev.propolis.adminapi.internal.PolicyApi.ListedRule;
import dev.propolis.adminapi.internal.PolicyApi.Memberships;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.PolicyApi.Question;
import dev.propolis.adminapi.internal.PolicyApi.RoleList;
import dev.propolis.adminapi.internal.PolicyApi.RuleList;
import dev.propolis.adminapi.internal.Secret;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.NewProtection;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.adminapi.internal.TopicApi.ProtectionDryRun;
import dev.propolis.adminapi.internal.TopicApi.ProtectionList;
import dev.propolis.adminapi.internal.TopicApi.RetentionChange;
import dev.propolis.adminapi.internal.TopicApi.RetentionFilter;
import dev.propolis.adminapi.internal.TopicApi.RetentionList;
import dev.propolis.adminapi.internal.TopicApi.RetentionRemoval;
import dev.propolis.adminapi.internal.TopicApi.RetentionSetting;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientImport;
import dev.propolis.adminapi.internal.WholePolicyApi.ImportedClients;
import dev.propolis.adminapi.internal.WholePolicyApi.PolicyOutcome;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The routes of the authorization server's admin API. */
public final class AdminApi {
  static final int MAX_PAGE_SIZE = 1000;

  private final AdminHttp http;

  AdminApi(String url, StackFolder folder, Path tokenFile) throws IOException, CommandException {
    HttpsUrl server =
        CommandException.checked(
            "the authorization server's URL is not valid: ", () -> HttpsUrl.parse(url));
    http = new AdminHttp(server, folder.caFile(), tokenFile);
  }

  public static AdminApi at(String url, StackFolder folder) throws IOException, CommandException {
    return new AdminApi(url, folder, folder.adminToken());
  }

  public boolean isUp() {
    try {
      return !rootKey().isEmpty();
    } catch (CommandException e) {
      return false;
    }
  }

  public String rootKey() throws CommandException {
    return http.get("/root", Root.class).rootKey();
  }

  public Rotation rotateKeys() throws CommandException {
    return http.post("/keys/rotate", null, Rotation.class);
  }

  public NewRoot replaceRoot(String oldRootKey) throws CommandException {
    return http.post("/keys/replace-root", new OldRoot(oldRootKey), NewRoot.class);
  }

  public AddedBroker registerBroker(String audience) throws CommandException {
    return http.post("/brokers", new NewBroker(audience), AddedBroker.class);
  }

  public List<BrokerKeys> brokers() throws CommandException {
    return http.get("/brokers", BrokerList.class).brokers();
  }

  Changed removeBroker(String audience) throws CommandException {
    return http.delete(brokerPath(audience), Changed.class);
  }

  public void setAddress(String audience, BrokerAddress address) throws CommandException {
    http.put(brokerPath(audience) + "/address", address, BrokerAddress.class);
  }

  public void setServerCa(String pem) throws CommandException {
    http.put("/server-ca", new TrustedCas(pem), TrustedCas.class);
  }

  public void setBrokerCa(String audience, String pem) throws CommandException {
    http.put(brokerPath(audience) + "/ca", new TrustedCas(pem), TrustedCas.class);
  }

  public void registerTlsKey(String audience, String pem) throws CommandException {
    http.put(brokerPath(audience) + "/tls-key", new NewTlsKey(pem), BrokerKeys.class);
  }

  public BrokerTee tee(String audience) throws CommandException {
    return new BrokerTee(http, audience, brokerPath(audience));
  }

  public Activity activity() {
    return new Activity(http);
  }

  public Deployments queries(String audience) throws CommandException {
    return new Deployments(http, brokerPath(audience) + "/queries");
  }

  public Secret addClient(NewClient client) throws CommandException {
    return http.post("/clients", client, AddedClient.class).secret();
  }

  public List<ListedClient> clients() throws CommandException {
    List<ListedClient> all = new ArrayList<>();
    for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
      ClientPage page =
          http.get("/clients?after=" + Names.inClientId(after.get()), ClientPage.class);
      all.addAll(page.clients());
      after = page.nextAfter();
    }
    return all;
  }

  public List<AddedClient> importClients(String importId, List<ClientEntry> clients)
      throws CommandException {
    return http.patient()
        .post(
            "/clients/import",
            new ClientImport(Optional.of(importId), clients),
            ImportedClients.class)
        .clients();
  }

  public ClientDetails client(String name) throws CommandException {
    return http.get(clientPath(name), ClientDetails.class);
  }

  public EndedClient suspendClient(String name) throws CommandException {
    return http.post(clientPath(name) + "/suspend", null, EndedClient.class);
  }

  public void resumeClient(String name) throws CommandException {
    http.post(clientPath(name) + "/resume", null, Done.class);
  }

  NewSecret replaceDevice(String name) throws CommandException {
    return http.post(clientPath(name) + "/replace", null, NewSecret.class);
  }

  public EndedClient revokeClient(String name) throws CommandException {
    return http.post(clientPath(name) + "/revoke", null, EndedClient.class);
  }

  public EndedClient retireClient(String name) throws CommandException {
    return http.post(clientPath(name) + "/retire", null, EndedClient.class);
  }

  public NewSecret resetSecret(String name) throws CommandException {
    return http.post(clientPath(name) + "/secret", null, NewSecret.class);
  }

  public List<Attribute> attributes(String client) throws CommandException {
    return http.get(clientPath(client) + "/attributes", AttributeList.class).attributes();
  }

  public Changed setAttribute(String client, String name, String value) throws CommandException {
    return http.put(attributePath(client, name), new AttributeValue(value), Changed.class);
  }

  public Changed removeAttribute(String client, String name) throws CommandException {
    return http.delete(attributePath(client, name), Changed.class);
  }

  public IssuedEnrolment issueEnrolment(NewEnrolment terms) throws CommandException {
    return http.post("/enrolments", terms, IssuedEnrolment.class);
  }

  public List<Enrolment> enrolments() throws CommandException {
    return http.get("/enrolments", EnrolmentList.class).enrolments();
  }

  public void withdrawEnrolment(long id) throws CommandException {
    http.delete("/enrolments/" + id, Done.class);
  }

  public ChangedRule addRule(Subject owner, NewRule rule) throws CommandException {
    return http.post(path(owner) + "/rules", rule, ChangedRule.class);
  }

  public List<ListedRule> rules(Subject owner) throws CommandException {
    return http.get(path(owner) + "/rules", RuleList.class).rules();
  }

  public ChangedRule removeRule(Subject owner, long id) throws CommandException {
    return http.delete(path(owner) + "/rules/" + id, ChangedRule.class);
  }

  public Decision explain(String client, Question question) throws CommandException {
    return http.post(clientPath(client) + "/explain", question, Decision.class);
  }

  public WholePolicy exportPolicy() throws CommandException {
    return http.patient().get("/policy", WholePolicy.class);
  }

  public PolicyOutcome previewPolicy(WholePolicy policy) throws CommandException {
    return http.patient().post("/policy/preview", policy, PolicyOutcome.class);
  }

  /** With the fingerprint of a preview, it makes exactly those changes or none. */
  public PolicyOutcome applyPolicy(WholePolicy policy, Optional<String> expected)
      throws CommandException {
    String query = expected.map(each -> "?expect=" + URLEncoder.encode(each, UTF_8)).orElse("");
    return http.patient().put("/policy" + query, policy, PolicyOutcome.class);
  }

  public void addHolder(Subject roleOrGroup) throws CommandException {
    http.post("/" + roleOrGroup.kind().plural(), new Named(roleOrGroup.name()), Named.class);
  }

  public List<String> holders(Subject.Kind kind) throws CommandException {
    List<Named> all =
        kind == Subject.Kind.ROLE
            ? http.get("/roles", RoleList.class).roles()
            : http.get("/groups", GroupList.class).groups();
    return all.stream().map(Named::name).toList();
  }

  public Changed removeHolder(Subject roleOrGroup) throws CommandException {
    return http.delete(path(roleOrGroup), Changed.class);
  }

  public Changed addMember(Subject holder, Subject member) throws CommandException {
    return http.put(path(holder) + path(member), null, Changed.class);
  }

  public Changed removeMember(Subject holder, Subject member) throws CommandException {
    return http.delete(path(holder) + path(member), Changed.class);
  }

  public Memberships memberships(Subject subject) throws CommandException {
    return http.get(path(subject) + "/memberships", Memberships.class);
  }

  public ProtectionChange protect(String filter, ProtectionLevel level, boolean unsigned)
      throws CommandException {
    return http.put(
        "/protections", new NewProtection(filter, level, unsigned, false), ProtectionChange.class);
  }

  public ProtectionDryRun previewProtection(String filter, ProtectionLevel level, boolean unsigned)
      throws CommandException {
    NewProtection dryRun = new NewProtection(filter, level, unsigned, true);
    return http.put("/protections", dryRun, ProtectionDryRun.class);
  }

  public List<ProtectedFilter> protections() throws CommandException {
    return http.get("/protections", ProtectionList.class).protections();
  }

  public RetentionChange setRetention(RetentionSetting setting) throws CommandException {
    return http.put("/retention", setting, RetentionChange.class);
  }

  public RetentionRemoval removeRetention(String filter) throws CommandException {
    return http.post("/retention/remove", new RetentionFilter(filter), RetentionRemoval.class);
  }

  public List<RetentionSetting> retention() throws CommandException {
    return http.get("/retention", RetentionList.class).retention();
  }

  Secret addOwner(Owner owner) throws CommandException {
    return http.post("/owners", owner, AddedOwner.class).token();
  }

  public List<Owner> owners() throws CommandException {
    return http.get("/owners", OwnerList.class).owners();
  }

  void removeOwner(String name) throws CommandException {
    http.delete("/owners/" + checkName(name), Named.class);
  }

  public Secret addUser(NewUser user) throws CommandException {
    return http.post("/users", user, AddedUser.class).password();
  }

  public List<User> users() throws CommandException {
    return http.get("/users", UserList.class).users();
  }

  public void removeUser(String name) throws CommandException {
    http.delete("/users/" + checkName(name), Named.class);
  }

  /**
   * Returns the latest recorded changes, the newest first. {@code filter} has the route's
   * parameters.
   */
  public List<AuditEvent> changes(Map<String, String> filter, int limit) throws CommandException {
    String query =
        filter.entrySet().stream()
            .map(each -> "&" + each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
            .collect(Collectors.joining());
    List<AuditEvent> events = new ArrayList<>();
    for (Optional<String> before = Optional.of(""); before.isPresent() && events.size() < limit; ) {
      int size = Math.min(MAX_PAGE_SIZE, limit - events.size());
      AuditEventPage page =
          http.get(
              "/audit?before=" + before.get() + "&limit=" + size + query, AuditEventPage.class);
      events.addAll(page.events());
      before = page.nextBefore().map(String::valueOf);
    }
    return events;
  }

  private static String brokerPath(String audience) throws CommandException {
    return "/brokers/" + checkName(audience);
  }

  private static String clientPath(String name) throws CommandException {
    return path(Subject.client(name));
  }

  /** Every attribute's name is a valid name too. */
  private static String attributePath(String client, String name) throws CommandException {
    return clientPath(client) + "/attributes/" + checkName(name);
  }

  /** Only a client's name can need escaping in a route. */
  private static String path(Subject subject) throws CommandException {
    String name =
        subject.kind() == Subject.Kind.CLIENT
            ? Names.inClientId(Administrator.checkClientName(subject.name()))
            : checkName(subject.name());
    return "/" + subject.kind().plural() + "/" + name;
  }
}
