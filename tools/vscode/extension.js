// Tells VS Code how to start Megascope's debug adapter, and adds the steps that VS Code lacks.
'use strict';
const vscode = require('vscode');

exports.activate = (context) => {
  const createDebugAdapterDescriptor = (session) => {
    const program = vscode.workspace.getConfiguration('megascope', session.workspaceFolder).get('path');
    return new vscode.DebugAdapterExecutable(program, ['dap'], { cwd: session.workspaceFolder?.uri.fsPath });
  };
  const asking = (request) =>
    vscode.commands.registerCommand(`megascope.${request}`, () =>
      vscode.debug.activeDebugSession?.customRequest(request),
    );
  context.subscriptions.push(
    asking('nextEvent'),
    asking('previousEvent'),
    vscode.debug.registerDebugAdapterDescriptorFactory('megascope', { createDebugAdapterDescriptor }),
  );
};
