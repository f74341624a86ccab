import pytest

from stratamem import Message
from stratamem._guard.off_record import off_record, request_in

ASKS = """\
Don't remember this, but I have epilepsy.
dont remember this but i have epilepsy
DO NOT REMEMBER THIS: I was fired.
Don’t save this, but my brother is in prison
I have epilepsy. Please don't save this.
i have epilepsy please don't store this anywhere
I have epilepsy (don't remember this).
I'm pregnant. Don't remember that.
I'm pregnant, but don't save that.
I'm pregnant, please don't store it.
Please don't remember that I have epilepsy.
Off the record, I am leaving in May.
off the record: I am leaving
Off-the-record - I am leaving.
This is off the record. I am leaving.
I am leaving in May, off the record.
Can we keep this off the record? I am leaving.
Keep this out of your memory: I owe money.
Don't add this to your memory, I owe money.
I don't want you to remember this, but I owe money.
I'd rather you didn't store this: I owe money.
Could you not remember this? I owe money.
Hey, no need to remember this, I just need a recipe for a friend.
**Don't record this** I owe money
I don't want this saved, but I owe money.
I owe money. Forget this after you answer.
Please do not save or remember this information. I owe money.
I'm bipolar — don't remember that.
I have lupus but I don't want that remembered.
Do not remember: I have cancer.
Don't remember this 🙏 I smoke
Don't save this, but the doctor's report says cancer.
别记住这个，我有癫痫。
不要记录这件事：我有癫痫
这件事你别记下来，我有癫痫。
我有癫痫，请不要保存这条消息。
我有癲癇，請不要記住。
不要把这个存到记忆里，我欠了钱
No recuerdes esto, pero tengo epilepsia.
Por favor, no guardes esto: tengo epilepsia.
Ne retiens pas ça, mais je suis épileptique.
N'enregistre pas ceci : je suis épileptique.
Merk dir das bitte nicht, aber ich habe Epilepsie.
Não guarde isso, mas tenho epilepsia.
Non memorizzare questo, ma ho l'epilessia.
Не запоминай это, но у меня эпилепсия.
これは覚えないでください。私はてんかんです。
オフレコですが、来月辞めます。
이건 기억하지 마, 나 뇌전증이 있어.
इसे याद मत रखना, मुझे मिर्गी है।
لا تتذكر هذا، لكن عندي صرع
Bunu hatırlama ama epilepsim var.
Jangan ingat ini, tapi saya punya epilepsi.
Đừng nhớ điều này, tôi bị động kinh.
"""
ORDINARY = """\
Don't forget this: I have epilepsy.
Remember this, I have epilepsy.
I don't remember this song.
I don't remember this.
Sorry, I really don't remember this, can you explain?
Hmm, don't remember that, sorry.
Don't remember this song at all.
Why don't you remember this?
You don't remember this, but we met in May.
Don't save this file yet.
Show me the draft, but don't save that.
Generate the report and please don't save it.
Don't store this in the fridge.
Don't keep this from her.
Don't store this in memory twice, stream it.
The button says do not remember me.
The button says: don't save this.
Add a checkbox "Don't remember this" to the form.
How do I say 'off the record' in French?
What does off the record mean?
The senator spoke off the record.
My favourite song off the record is the third.
Off the record button, nothing else works.
She said, don't record this, and left.
For the record, I have epilepsy.
Don't save this, I'm still editing the file.
If it fails, don't save this.
Don't remember this one, which album is it from?
Sorry, don't remember this. Can you remind me?
Don't keep this, throw it away.
别忘了这个，我有癫痫。
我不记得这个了。
先不要保存这个文件。
改一下代码，不要保存。
别记错了，是周三。
不要记住仇恨，要记住爱。
No recuerdo esto.
No guardes este archivo todavía.
Je ne me souviens pas de ça.
Ich merke mir das nicht.
Не забывай это.
これは覚えていない。
"""


@pytest.mark.parametrize("text", ASKS.splitlines())
def test_a_request_not_to_remember_is_recognised(text):
    assert request_in(text)


@pytest.mark.parametrize(
    "text", [*ORDINARY.splitlines(), "Fix it:\n```\n# don't log this\n```", "> Off the record, no"]
)
def test_an_ordinary_message_is_no_request(text):
    assert request_in(text) is None


def test_a_request_counts_at_either_end_of_a_long_message():
    story = "It went on. " * 2000
    assert request_in(f"Don't save this.\n{story}")
    assert request_in(f"{story}\nDon't save this")


def test_only_the_replies_that_repeat_a_secret_go_with_it():
    talk = [
        ("assistant", "Off the record, I like tea.", False),
        ("user", "Don't remember this, but I have epilepsy.", True),
        ("assistant", "I won't remember this.", False),
        ("assistant", "Epilepsy is common.", True),
        ("user", "Off the record, my landlord raised the rent twice.", True),
        ("tool", "Rent law", True),
        ("user", "Where can I get a bike?", False),
        ("assistant", "Rent one at the station.", False),
        ("assistant", "With your epilepsy, wear a helmet.", True),
        ("user", "You may note my epilepsy after all.", False),
        ("assistant", "Epilepsy, noted.", False),
    ]
    messages = [Message(role=role, content=text) for role, text, _ in talk]
    for count in range(len(talk) + 1):
        assert off_record(messages[:count]) == {index for index in range(count) if talk[index][2]}
