package dev.propolis.query.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowingTest {
  private static final long HOUR = 3_600_000;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Asia/Shanghai",
        "Europe/Berlin",
        "America/Sao_Paulo",
        "America/Havana",
        "Australia/Lord_Howe",
        "Pacific/Apia",
        "UTC"
      })
  void everyDayRunsFromOneLocalMidnightToTheNext(String name) {
    ZoneId zone = ZoneId.of(name);
    Windowing days = Windowing.local(24 * HOUR, 24 * HOUR, zone);
    for (LocalDate day = LocalDate.of(2005, 1, 1); day.getYear() < 2040; day = day.plusDays(1)) {
      long start = day.atStartOfDay(zone).toInstant().toEpochMilli();
      long end = day.plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
      long window = day.toEpochDay();

      assertThat(List.of(days.start(window), days.end(window))).containsExactly(start, end);
      if (start < end) {
        assertThat(
                List.of(
                    days.latestAt(start),
                    days.latestAt(end - 1),
                    days.firstAhead(start),
                    days.firstAhead(end - 1)))
            .containsOnly(window);
      }
    }
  }

  @Test
  void anHourStaysAnHourWhenTheClocksGoBack() {
    Windowing hours = Windowing.local(HOUR, HOUR, ZoneId.of("Australia/Adelaide"));
    long window = hours.latestAt(Instant.parse("2024-04-06T16:00:00Z").toEpochMilli());

    assertThat(List.of(hours.start(window), hours.start(window + 1), hours.start(window + 2)))
        .map(Instant::ofEpochMilli)
        .map(Instant::toString)
        .containsExactly("2024-04-06T15:30:00Z", "2024-04-06T16:30:00Z", "2024-04-06T17:30:00Z");
  }
}
