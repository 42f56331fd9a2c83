// Debugs Star Catcher through VS Code's own test client. Arguments: megascope, the ROM, actors.c.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const [megascope, program, path] = process.argv.slice(2);
const client = new DebugClient(megascope, 'dap', 'megascope');
client.defaultTimeout = 60000;
const source = fs.readFileSync(path, 'utf8').split('\n');
const lineOf = (text) => source.findIndex((line) => line.includes(text)) + 1;
const ask = async (command, args) => (await client.send(command, args)).body;
const stack = async () => (await ask('stackTrace', { threadId: 1 })).stackFrames;
const evaluate = async (expression, frameId = 1) =>
  (await ask('evaluate', { expression, frameId })).result;

// Moves the game, and returns the innermost frame once it has stopped for this reason.
async function move(command, reason) {
  const [stopped] = await Promise.all([client.waitForEvent('stopped'), ask(command, { threadId: 1 })]);
  assert.equal(stopped.body.reason, reason, stopped.body.description);
  return (await stack())[0];
}

async function inside({ variablesReference }) {
  const { variables } = await ask('variables', { variablesReference });
  return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
}

async function scope(name, frameId = 1) {
  return (await ask('scopes', { frameId })).scopes.find((found) => found.name === name);
}

async function main() {
  await client.start();
  const first = lineOf('game.random = 0x5EED');
  await client.hitBreakpoint({ program, headless: true }, { path, line: first });

  const placing = lineOf('actor->x = FIX32((s32)x)');
  const set = await ask('setBreakpoints', {
    source: { path },
    breakpoints: [{ line: first }, { line: placing, condition: 'actor == &actors[3]' }, { line: 9999 }],
  });
  assert.deepEqual(set.breakpoints.map((one) => one.verified), [true, true, false]);
  assert.equal((await move('continue', 'breakpoint')).line, placing);
  const frames = await stack();
  assert.deepEqual(frames.map((frame) => frame.name), ['spawn', 'start_actors', 'main']);
  assert.equal(frames[1].line, lineOf('spawn(actor, x += 28)'));
  assert.ok(fs.existsSync(frames[2].source.path));

  const locals = await inside(await scope('Locals'));
  assert.deepEqual([locals.x.value, locals.x.type], [String(100 + 3 * 28), 's16']);
  assert.equal((await inside(locals.actor)).x.value, '0');
  assert.equal(await evaluate('actor - actors', frames[1].id), '3');
  assert.match(await evaluate('actors[0]'), /^\{kind = SAUCER, x = 72, y = 96,/);
  const rows = await inside((await inside(await scope('Tables'))).actors);
  assert.equal((await inside(rows['[2]'])).x.value, '156');

  assert.equal((await move('next', 'step')).line, placing + 1);
  assert.equal(await evaluate('actors[3].x'), '184');
  assert.equal((await move('stepBack', 'breakpoint')).line, placing);
  assert.equal(await evaluate('actors[3].x'), '0');
  await move('next', 'step');
  assert.equal((await move('stepIn', 'step')).name, 'next_random');
  assert.equal((await move('stepOut', 'step')).name, 'spawn');

  const game = (await inside(await scope('Globals'))).game;
  const { variablesReference } = game;
  assert.equal((await ask('setVariable', { variablesReference, name: 'score', value: '40 + 2' })).value, '42');
  const { dataId } = await ask('dataBreakpointInfo', { variablesReference, name: 'ticks' });
  await ask('setDataBreakpoints', { breakpoints: [{ dataId, accessType: 'write', hitCondition: '3' }] });
  const writer = await move('continue', 'data breakpoint');
  assert.deepEqual([writer.name, await evaluate('game.ticks'), await evaluate('game.score')], ['main', '3', '42']);
  const { instructions } = await ask('disassemble', {
    memoryReference: writer.instructionPointerReference, instructionOffset: -1, instructionCount: 2,
  });
  assert.equal(instructions[1].address, writer.instructionPointerReference);
  assert.match(instructions[0].instruction, /^addq\.l #1,/);

  await ask('setDataBreakpoints', { breakpoints: [] });
  assert.equal((await move('reverseContinue', 'breakpoint')).line, placing);
  assert.equal((await move('reverseContinue', 'breakpoint')).line, first);
  assert.equal(await evaluate('game.score'), '0');

  await ask('setBreakpoints', { source: { path }, breakpoints: [] });
  await ask('continue', { threadId: 1 });
  await move('pause', 'pause');
  await client.stop();
  console.log('finished');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
