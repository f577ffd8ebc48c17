"""The server as an agent meets it: a child process, through the SDK's own client."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters

from tests.support import BIN, make_skill
from workbench import Library


def test_the_whole_loop(tmp_path):
    make_skill(tmp_path, "up", "统计用户留存。", data_produces=["events"])
    make_skill(tmp_path, "down", "Compares competitors' prices.", data_consumes=["events"])
    server = StdioServerParameters(
        command=str(BIN / "wb"), args=["mcp", "--library", str(tmp_path)], env={**os.environ}
    )

    async def converse():
        async with Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error is fails, result.content
                return result.content[0].text

            assert json.loads(await call("match", request="看看用户留存"))[0]["skill"] == "up"
            assert "Do the job." in await call("show", skill="up")
            assert json.loads(await call("discover", skill="down"))["related"][0]["score"] == 4
            assert await call("context", skill="down") == "Nothing is known yet."

            run = json.loads(await call("archive", skill="up", input="留存", summary="导出时间是 UTC。"))["run"]
            Library(tmp_path).archive("up", "For the gateway only.", "Done.", provider="anthropic@gateway.example")
            prompt = await call("compile_prompt", skill="up")
            assert run in prompt and "gateway only" not in prompt
            edit = {"op": "add", "run": run, "text": "先转换时区。", "quote": "invented", "scope": "project"}
            reply = {"runs": [{"run": run, "topic": "留存", "conclusion": "完成"}], "edits": [edit]}
            assert "does not occur" in await call("compile_apply", fails=True, skill="up", reply=reply)
            edit["quote"] = "是 UTC"
            assert json.loads(await call("compile_apply", skill="up", reply=reply))["added"] == 1

            assert "先转换时区。" in await call("context", skill="down", task="prices by day")
            assert "先转换时区。" not in await call("context", skill="down", cwd=str(tmp_path))
            assert json.loads(await call("search", words="时区"))[0]["runs"] == [run]
            assert "Did you mean down?" in await call("context", fails=True, skill="dwon")

            added = json.loads(await call("remember", text="Prices include tax.", skill="down"))
            await call("remember", replace=added["id"], always=True)
            await call("accept", id=added["id"])
            assert [one["reach"] for one in json.loads(await call("lessons", skill="down"))] == ["skill"]
            token = json.loads(await call("retract", id=added["id"]))["undo"]
            assert "tax" not in await call("context", skill="down")
            await call("undo", token=token)
            assert "tax" in await call("context", skill="down")

    asyncio.run(converse())
