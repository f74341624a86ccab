"""Move every user from one store to another. For a cluster, the second is `Memory.connect(url, key)`."""

import tempfile

from stratamem import Memory

with Memory() as old, Memory() as new:
    old.add("I live in Porto.", user_id="ana", wait=True)
    old.write("Invoices go out on Mondays.", user_id="team")

    for user in old.users():
        with tempfile.TemporaryFile() as archive:
            old.export_space(archive, user_id=user.user_id)
            print(user.user_id, new.import_space(archive, user_id=user.user_id, wait=True).stored)
    print(new.recall("When do invoices go out?", user_id="ana", also=["team"]).context)
