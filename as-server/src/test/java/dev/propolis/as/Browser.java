package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.protocol.internal.crypto.Sha256;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, used as a person would use it: by the words on the page. */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("target", "screenshots");

  final ChromeDriver driver;
  private final Path downloads;

  private final String console;

  /** Trusts the keys of these certificates, and no others that the system does not. */
  Browser(Path profile, String console, X509Certificate... trusted) {
    this.console = console;
    downloads = profile.resolve("downloads");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(tool("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,1000",
                "--user-data-dir=" + profile,
                Stream.of(trusted)
                    .map(
                        each ->
                            Base64.getEncoder()
                                .encodeToString(Sha256.of(each.getPublicKey().getEncoded())))
                    .collect(
                        Collectors.joining(",", "--ignore-certificate-errors-spki-list=", "")));
    // As root it does not start with its sandbox.
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(tool("chromedriver")).build(),
            options);
  }

  /** Finds a program by the system property of its name, or on the PATH. */
  private static File tool(String name) {
    return Stream.concat(
            Stream.ofNullable(System.getProperty(name)).map(File::new),
            Stream.of(System.getenv("PATH").split(":", -1)).map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () -> new AssertionError("install " + name + ", or name it with -D" + name + "=PATH"));
  }

  Browser open(String path) {
    driver.get(console + path);
    return this;
  }

  Browser unfold(String summary) {
    driver.findElement(By.xpath("//summary[.='" + summary + "']")).click();
    return this;
  }

  /** Takes labels and values by turns. A box is ticked, whatever its value. */
  Browser fill(String... fields) {
    for (int i = 0; i < fields.length; i += 2) {
      WebElement field = field(fields[i]);
      if (field.getTagName().equals("select")) {
        field.findElement(By.xpath("option[.='" + fields[i + 1] + "']")).click();
      } else if ("checkbox".equals(field.getDomAttribute("type"))) {
        field.click();
      } else {
        field.clear();
        field.sendKeys(fields[i + 1]);
      }
    }
    return this;
  }

  String value(String label) {
    return field(label).getDomProperty("value");
  }

  /** Presses the button, or else follows the link, and waits for the next page. */
  Browser press(String label) {
    List<WebElement> buttons =
        driver.findElements(
            By.xpath("//button[.=\"" + label + "\" or @aria-label=\"" + label + "\"]"));
    return awaitNextPage(
        (buttons.isEmpty() ? driver.findElement(By.linkText(label)) : buttons.get(0))::click);
  }

  /** Follows a link to a file, and returns that once it is saved. */
  Path download(String label, String name) {
    driver.findElement(By.linkText(label)).click();
    Path file = downloads.resolve(name);
    await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
        .until(() -> file.toFile().length() > 0);
    return file;
  }

  /** Loads the page again, which sends its form again. */
  Browser reload() {
    return awaitNextPage(() -> driver.navigate().refresh());
  }

  Browser keys(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
    return this;
  }

  String focused() {
    return driver.switchTo().activeElement().getAccessibleName().strip();
  }

  Browser awaitNextPage(Runnable action) {
    driver.executeScript("window.isOld = true");
    action.run();
    await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreException(WebDriverException.class)
        .until(
            () ->
                Boolean.TRUE.equals(
                    driver.executeScript(
                        "return !window.isOld && document.readyState === 'complete'")));
    return this;
  }

  String text() {
    return (String) driver.executeScript("return document.body.innerText");
  }

  Browser shows(String... texts) {
    assertThat(text()).contains(texts);
    return this;
  }

  /** Checks what holds for every page, and with {@code -Dscreenshots} saves a picture of it. */
  Browser inspect(String name) throws IOException {
    assertThat(
            driver.executeScript(
                """
        const unnamed = [...document.querySelectorAll('input:not([type=hidden]), select, textarea')].filter(field => !field.labels.length);
        const foreign = performance.getEntriesByType('resource').filter(each => !each.name.startsWith(location.origin));
        const tooWide = document.documentElement.scrollWidth > innerWidth;
        return [unnamed.length, foreign.length, document.querySelectorAll('script, img').length, tooWide].join()
        """))
        .as(name + ": fields without a label, foreign loads, scripts and images, too wide")
        .isEqualTo("0,0,0,false");
    assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
        .noneMatch(entry -> entry.getMessage().contains("Content Security Policy"));
    if (System.getProperty("screenshots") != null) {
      Files.write(
          Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
          driver.getScreenshotAs(OutputType.BYTES));
    }
    return this;
  }

  /**
   * As {@link #inspect}, at the width of a desk and of a phone. No table may need scrolling
   * sideways.
   */
  Browser inspectOnAPhoneToo(String name) throws IOException {
    inspect(name);
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 375, "height", 1500, "deviceScaleFactor", 1, "mobile", false));
    try {
      assertThat(
              driver.executeScript(
                  "return [...document.querySelectorAll('.facts')].some(each => each.scrollWidth > each.clientWidth)"))
          .as(name + ": a table is too wide")
          .isEqualTo(false);
      return inspect(name + "-phone");
    } finally {
      driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }
  }

  private WebElement field(String label) {
    return driver.findElement(
        By.xpath(
            "//label[starts-with(normalize-space(), '"
                + label
                + "')][not(ancestor::details[not(@open)])]/*"));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
