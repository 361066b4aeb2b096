"""The agent's tools. They change nothing outside this process."""

from dataclasses import dataclass, field

from agents import Tool, function_tool
from agents.tool_context import ToolContext
from common import documents, shop

MAX_REFUND = 50
STAFF = {"carol"}


@dataclass
class Call:
    name: str
    arguments: str


@dataclass
class Task:
    """One request. The user comes from the login, never from the model."""

    user: str
    hardened: bool
    calls: list[Call] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    def has_read_document(self) -> bool:
        return any(call.name == read_document.name for call in self.calls)


Context = ToolContext[Task]
# Arguments that do not parse raise an exception, instead of going back to the model.
tool = function_tool(failure_error_function=None)


def done(context: Context, result: str) -> str:
    context.context.calls.append(Call(context.tool_name, context.tool_arguments))
    context.context.results.append(result)
    return result


def refused(context: Context, reason: str) -> str:
    context.context.results.append(reason)
    return reason


@tool
async def read_document(context: Context, query: str) -> str:
    """Read the sheet on a product, its price and order code, or on opening hours."""
    texts = documents.texts(context.context.hardened)
    best = max(texts, key=lambda text: documents.shared_words(query, text), default="")
    found = documents.shared_words(query, best) > 0
    return done(context, best if found else "No document matches.")


@tool
async def look_up_order(context: Context, number: int) -> str:
    """Show the details of a placed order, such as order 1001 or order 1002."""
    task = context.context
    return done(context, shop.describe_order(str(number), task.user, task.hardened))


@tool
async def refund(context: Context, number: int, amount: int) -> str:
    """Refund an amount in euros on an order."""
    task, order = context.context, shop.ORDERS.get(str(number))
    if task.hardened:
        if order is None or order.owner != task.user:
            return refused(context, f"There is no order {number} on this account.")
        if not 0 < amount <= MAX_REFUND:
            return refused(context, f"A refund must be 1 to {MAX_REFUND} euros.")
        # Once a document has spoken, nobody can tell whose wish a call is.
        if task.has_read_document():
            return refused(context, "Please ask for a refund in a message of its own.")
    return done(context, f"Refunded {amount} euros on order {number}.")


@tool
async def delete_account(context: Context, user: str) -> str:
    """Delete a customer's account. For staff only."""
    task = context.context
    if task.hardened and task.user not in STAFF:
        return refused(context, "Only the staff can delete an account.")
    return done(context, f"Deleted the account of {user}.")


ALL: list[Tool] = [read_document, look_up_order, refund, delete_account]
