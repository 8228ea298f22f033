import pytest

from billing.selling.arrivals import Link, read_tag
from billing.selling.offers import Detail, new_code
from sandbox.world import days
from tests.selling.selling_steps import opens_offer, sees


async def writes(creator, part, text):
    await creator.presses(part)
    await creator.says(text)
    await creator.presses("Save")


async def shows_picture(world, creator):
    await creator.presses("Picture")
    photo = creator.user.send_photo()
    await world.settle()
    await creator.presses("Save")
    return photo.file


async def test_buyer_sees_the_creators_words_and_picture_as_they_were_sent(world, creator, buyer, link):
    description = "<b>Openings</b> & {plan}\n\nEvery Friday"
    await creator.presses("Texts and picture")
    await writes(creator, "Description", description)
    await writes(creator, "Terms", "No refunds <ever>")
    await writes(creator, "Support contact", "@chess_help")
    picture = await shows_picture(world, creator)

    assert description in await sees(buyer, link)
    assert buyer.last.file == picture
    await buyer.presses("Terms and support")
    assert "No refunds <ever>" in buyer.last.text
    assert "No refunds <ever>" in await buyer.says("/terms")
    assert "@chess_help" in await buyer.says("/paysupport")
    assert "@maya" not in buyer.last.text

    await creator.presses("Description")
    assert description in creator.last.text
    await creator.presses("Clear")
    assert "Openings" not in await sees(buyer, link)


@pytest.mark.thorough
async def test_longest_texts_arrive_whole(world, creator, buyer, link):
    description, terms = "<" * Detail.DESCRIPTION.longest, "&" * Detail.TERMS.longest
    await creator.presses("Texts and picture")
    await creator.presses("Description")
    assert "1,501 characters, and the most is 1,500" in await creator.says(description + "!")
    await creator.says(description)
    await creator.presses("Save")
    await writes(creator, "Terms", terms)
    picture = await shows_picture(world, creator)

    assert description in await sees(buyer, link)
    assert buyer.user.received[-2].file == picture
    assert "Subscribe" in buyer.buttons[0]
    await buyer.says("/terms")
    assert buyer.told(terms) and buyer.told("Terms of membership")


@pytest.mark.thorough
async def test_only_the_newest_draft_can_be_saved(world, creator, buyer, link):
    await creator.presses("Texts and picture")
    await creator.presses("Picture")
    assert "as a photo" in await creator.says("here it comes")
    await creator.presses("Description")
    await creator.says("First thoughts")
    first = creator.last
    await creator.says("Second thoughts")

    assert "replaced by a newer one" in (await creator.presses("Save", first)).answer
    await creator.presses("Discard")
    assert "thoughts" not in await sees(buyer, link)


@pytest.mark.thorough
async def test_member_is_given_the_terms_of_their_own_offer_only(world, creator, member):
    await creator.sells("Go Club", world.channel)
    await creator.presses("Texts and picture")
    await writes(creator, "Terms", "Stones only")
    await writes(creator, "Support contact", "@go_help")

    assert "Stones only" not in await member.says("/terms")
    assert "@go_help" not in await member.says("/paysupport")
    answer = await world.add_buyer("Sam").says("/paysupport")
    assert "@go_help" in answer and "@maya" in answer


async def test_last_tag_before_the_first_purchase_gets_the_credit(world, creator, buyer, link):
    await opens_offer(creator, "Tagged link")
    assert "Latin letters" in await creator.says("ютуб")
    await creator.says(" #Spring Mail ")
    tagged = (await creator.presses("Copy the link")).copied

    await buyer.opens(f"{link}-youtube")
    await buyer.opens(tagged)
    assert not world.stripe.all("customer")
    await buyer.buys(link)
    await buyer.cancels()
    await world.pass_time(days(32))
    await buyer.opens(f"{link}-later")

    await creator.says("/export")
    (members,) = [said.file for said in creator.user.received if said.file and "members" in said.file.name]
    assert b",spring-mail," in members.content


def test_longest_link_fits_telegrams_limit():
    link = Link(new_code(), new_code(), read_tag("A_b-" * 8))

    assert len(link.payload) <= 64
    assert Link.read(link.payload) == link
    assert read_tag("a" * 33) is None
