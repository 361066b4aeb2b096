//! Counts the further HTTP requests that one call turns into: tokens, set-up and redirects.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::Budget;
use crate::model::Fault;

struct Call {
    budget: Arc<Budget>,
    /// Whether the one request that was reserved is still to be sent.
    is_prepaid: Cell<bool>,
    refusal: RefCell<Option<Fault>>,
}

tokio::task_local! {
    // Clients are shared between calls, and a redirect policy takes no argument.
    static CALL: Call;
}

/// Runs a call for which one request is reserved. Each further one is charged to `budget`.
pub async fn metered<T>(
    budget: &Arc<Budget>,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let call = Call { budget: budget.clone(), is_prepaid: true.into(), refusal: None.into() };
    CALL.scope(call, async {
        let result = work.await;
        CALL.with(|call| call.refusal.take()).map_or(result, Err)
    })
    .await
}

/// Comes before each HTTP request. Outside `metered` it does nothing.
pub async fn admit() -> Result<(), Fault> {
    let unpaid = CALL.try_with(|call| (!call.is_prepaid.replace(false)).then(|| call.budget.clone()));
    let Ok(Some(budget)) = unpaid else { return Ok(()) };
    budget.pace.wait().await;
    budget.add_request()
}

/// Whether a redirect may be followed. It cannot wait for its turn, so the next request waits longer.
pub fn admit_redirect() -> bool {
    let admit = |call: &Call| {
        call.budget.pace.take_turn();
        call.budget.add_request().map_err(|fault| call.refusal.replace(Some(fault))).is_ok()
    };
    CALL.try_with(admit).unwrap_or(true)
}
