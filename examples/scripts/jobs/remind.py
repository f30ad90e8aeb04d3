"""Calls the tools through the generated package."""

import asyncio

from servers import library
from wording import reminder_for


async def main() -> None:
    for loan in (await library.list_loans(overdue=True))["loans"]:
        await library.send_reminder(member_id=loan["member_id"], text=reminder_for(loan))


asyncio.run(main())
