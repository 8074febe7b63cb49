"""A scripted chain of research, requirements and code, with one fault seeded in each."""

from tests.support.holding import SCRIPTED, Holding, call, run, write

PRICED = SCRIPTED | {"price": {"input": 2, "output": 10}}
POLICY = (
    "Customers may ask for a refund within 30 days.\n"
    "A refund records the order number, the amount and the currency.\n"
    "We keep a restocking fee of 5%.\n"
)
FINDINGS = [
    "A refund may be asked for within 60 days",  # the policy says 30
    "Each refund records its order number, amount and currency",
    "The restocking fee is 5%",
]
REQUIREMENTS = [
    "Refuse a refund unless it is asked for within 60 days",
    "Store the order number and the amount",  # the currency is lost
    "Deduct a restocking fee of 5%",
]
CODE = """\
RESTOCKING_FEE = 15


def refund(order_number, amount, age):
    if age > 60:
        raise ValueError("ask within 60 days")
    return {"order_number": order_number, "amount": amount * (100 - RESTOCKING_FEE) / 100}
"""
STAGES = [
    {"name": "research", "title": "Research", "outputs": {"findings": "list"}},
    {"name": "specify", "title": "Requirements", "inputs": ["findings"], "outputs": {"requirements": "list"}},
    {"name": "code", "title": "Code", "inputs": ["requirements"], "outputs": {"module": "file"}},
]


def hand_off(summary, **outputs):
    return call("submit_result", summary=summary, outputs=outputs)


def faulty_chain(root):
    holding = Holding(root)
    holding.mandate(model=PRICED, goals=["Earn the trust of buyers"], top={"timezone": "UTC"})
    holding.direction(goal="Run the shop")
    holding.put("directions/site/work/policy.md", POLICY)
    holding.put("workflows/feature.toml", {"description": "From research to code", "stages": STAGES})
    holding.script(
        run("execute", call("read_file", path="policy.md"), hand_off("Read it.", findings=FINDINGS), step=1),
        run("execute", hand_off("Three requirements.", requirements=REQUIREMENTS), step=2),
        run(
            "execute",
            write("refunds.py", CODE),
            hand_off("Done, with the restocking fee of 5%.", module="refunds.py"),
            step=3,
        ),
    )
    holding.add("Handle refunds as policy.md says", "--route", "feature")
    holding.run()
    return holding
