package dev.propolis.as.internal.store;

import java.sql.SQLException;
import java.util.Set;
import org.h2.api.ErrorCode;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionSystemException;

/** The database cannot use its disk for now. The same request can work later. */
public final class Outage extends RuntimeException {
  private static final long serialVersionUID = 1;

  private static final Set<Integer> STORE_ERRORS =
      Set.of(
          DataUtils.ERROR_WRITING_FAILED, DataUtils.ERROR_READING_FAILED, DataUtils.ERROR_CLOSED);

  /** PostgreSQL's full disk, and what H2 tells the requests that are under way when it fails. */
  private static final Set<String> SQL_STATES =
      Set.of(
          "53100",
          String.valueOf(ErrorCode.DATABASE_IS_CLOSED),
          String.valueOf(ErrorCode.DATABASE_CALLED_AT_SHUTDOWN),
          String.valueOf(ErrorCode.OBJECT_CLOSED));

  Outage(@Nullable Throwable cause) {
    super("the embedded database has failed", cause);
  }

  /** Whether an outage is among the causes of the failure. */
  public static boolean explains(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof Outage
            || (failure instanceof MVStoreException store
                && STORE_ERRORS.contains(store.getErrorCode()))
            || (failure instanceof SQLException sql
                && SQL_STATES.contains(String.valueOf(sql.getSQLState())))
            || (failure instanceof TransactionSystemException rollback
                && explains(rollback.getApplicationException()))
            || explains(failure.getCause()));
  }
}
