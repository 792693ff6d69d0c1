package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.broker.FakeConnection;
import dev.propolis.protocol.internal.ace.Unchecked;
import dev.propolis.protocol.internal.stream.QueryNotice;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class QueryNoticesTest extends InProcessBroker {
  private static final List<QueryNotices.Query> QUERIES =
      List.of(
          new QueryNotices.Query("reads", Set.of("desk"), "elsewhere"),
          new QueryNotices.Query("writes", Set.of("other"), "sealed/out"),
          new QueryNotices.Query("denied", Set.of("other"), "ward/billing"));

  private ClientGuard connect(FakeConnection on, boolean asks) throws FormatException {
    ClientGuard guard = new ClientGuard(on, Unchecked.token(token("desk")), resourceServer);
    if (asks) {
      guard.setWantsNotices();
    }
    guard.onAdmitted();
    return guard;
  }

  private static List<QueryNotice> told(FakeConnection on) throws FormatException {
    on.runTasks();
    List<QueryNotice> notices = new ArrayList<>();
    while (!on.sent.isEmpty()) {
      notices.add(QueryNotice.parse(on.sent.remove(0).getValue()));
    }
    return notices;
  }

  @Test
  void connectionHearsOnceOfEachChangeThatConcernsIt() throws Exception {
    connect(connection, true);
    resourceServer.notices().update(QUERIES.subList(2, 3));
    assertThat(told(connection)).isEmpty();

    resourceServer.notices().update(QUERIES);
    resourceServer.notices().update(QUERIES.subList(0, 2));
    assertThat(told(connection))
        .containsExactly(new QueryNotice(Set.of("reads"), Set.of("writes"), false));

    resourceServer.notices().update(List.of());
    assertThat(told(connection)).containsExactly(QueryNotice.NONE);
  }

  @Test
  void connectionThatHasNotAskedHearsNothingAndIsNoRival() throws Exception {
    resourceServer.notices().update(QUERIES);
    FakeConnection stock = new FakeConnection("desk:stock");
    connect(stock, false);
    connect(connection, true);

    assertThat(told(stock)).isEmpty();
    assertThat(told(connection)).extracting(QueryNotice::shared).containsExactly(false);
  }

  @Test
  void connectionsOfOneSourceHearOfEachOtherButNotOfThoseThatTheyReplace() throws Exception {
    resourceServer.notices().update(QUERIES);
    connect(new FakeConnection("desk:gone"), true).onClosed();
    connect(new FakeConnection("desk"), true);
    connect(connection, true);
    assertThat(told(connection)).extracting(QueryNotice::shared).containsExactly(false);

    FakeConnection second = new FakeConnection("desk:2");
    connect(second, true);

    assertThat(told(connection)).extracting(QueryNotice::shared).containsExactly(true);
    assertThat(told(second)).extracting(QueryNotice::shared).containsExactly(true);
  }
}
