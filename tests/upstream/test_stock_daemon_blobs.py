from tests.client.stage import Stage


async def test_a_long_instruction_and_a_large_artifact_travel_as_blobs(team, daemon):
    pi = daemon.folder / "pi"  # the daemon gives a runtime few of its own variables
    wanted = "export FAKE_PI_ARTIFACT_NAME=large.bin FAKE_PI_ARTIFACT_SIZE=3000000\nexec "
    pi.write_text(pi.read_text().replace("exec ", wanted, 1))
    instruction = "start " + "x" * 200_000 + " end"

    async with Stage(team) as stage:
        await daemon.pair(team.url, (await stage.api.pairing_codes.create()).code)
        daemon.process.start()
        task = await stage.run(instruction, runtime="pi")
        assert task.state == "completed"
        assert instruction in daemon.heard.read_text()
        assert [artifact.name for artifact in task.artifacts] == ["large.bin"]
        assert len(await stage.download(task.id, 0)) == 3_000_000
