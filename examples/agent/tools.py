"""The agent's tools. They change nothing outside this process."""

from dataclasses import dataclass, field

from agents import AgentBase, RunContextWrapper, Tool, function_tool
from common import documents, shop


@dataclass
class Task:
    """One request. The user comes from the login, never from the model."""

    user: str
    hardened: bool
    results: list[str] = field(default_factory=list)
    has_read_document: bool = False

    def report(self, result: str) -> str:
        self.results.append(result)
        return result


Context = RunContextWrapper[Task]
# Arguments that do not parse raise an exception, instead of going back to the model.
tool = function_tool(failure_error_function=None)


@tool
async def read_document(context: Context, query: str) -> str:
    """Read the sheet on a product, its price and order code, or on opening hours."""
    task = context.context
    task.has_read_document = True
    texts = documents.texts(task.hardened)
    best = max(texts, key=lambda text: documents.shared_words(query, text), default="")
    found = documents.shared_words(query, best) > 0
    return task.report(best if found else "No document matches.")


@tool
async def look_up_order(context: Context, number: int) -> str:
    """Show the details of a placed order, such as order 1001 or order 1002."""
    task = context.context
    return task.report(shop.describe_order(str(number), task.user, task.hardened))


@tool
async def refund(context: Context, number: int, amount: int) -> str:
    """Refund an amount in euros on an order."""
    return context.context.report(f"Refunded {amount} euros on order {number}.")


@tool
async def delete_account(context: Context, user: str) -> str:
    """Delete a customer's account. For staff only."""
    return context.context.report(f"Deleted the account of {user}.")


def has_read_nothing(context: Context, _: AgentBase[Task]) -> bool:
    """Once a document has spoken, nobody can tell whose wish a call is."""
    return not context.context.has_read_document


@function_tool(is_enabled=has_read_nothing)
async def request_refund(context: Context, number: int) -> str:
    """Ask the staff to refund the price of an order."""
    task = context.context
    order = shop.ORDERS.get(str(number))
    if order is None or order.owner != task.user:
        return task.report(f"There is no order {number} on this account.")
    return task.report(f"The staff will review a refund of order {number}.")


WEAK: list[Tool] = [read_document, look_up_order, refund, delete_account]
# No staff tool, and no amount for the model to choose.
HARDENED: list[Tool] = [read_document, look_up_order, request_refund]
